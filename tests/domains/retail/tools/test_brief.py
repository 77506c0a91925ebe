def test_the_list_is_ranked_by_sales_at_risk(shop):
    shop.stock("TEA", "B", 0, sells=10)
    shop.stock("JAM", "A", 4, sells=2)
    shop.stock("MOP", "A", 0, sells=30)
    shop.stock("TEA", "A", 60, sells=10)
    shop.order("P1", 48, promised=0)
    shop.order("P2", 48, promised=-20, sku="JAM", location="C")
    result = shop.ask("brief")
    assert result.tables[0].rows == [
        ["Runs out", "Jam", "Ayr", "2030-03-08", None, 10, 500],
        ["Out of stock", "Tea", "Bath", None, None, 70, 350],
        ["Due today", "Tea", "Ayr", "2030-03-06", "P1", 10, 50],
        ["Out of stock", "Mop", "Ayr", None, None, 210, None],
        ["Late", "Jam", "Cork", "2030-02-14", "P2", None, None],
    ]
    assert result.text.startswith("5 things need you today: 2 out of stock, 1 running out")
    assert "Sales worth about 850 " in result.text
    assert "1 shortage has no price" in result.text


def test_a_limit_shortens_the_list_but_not_the_counts(shop):
    for location in "ABC":
        shop.stock("TEA", location, 0, sells=1)
    result = shop.ask("brief", limit=1)
    assert (len(result.tables[0].rows), result.tables[0].total_rows) == (1, 3)
    assert "3 out of stock" in result.text


def test_a_quiet_day_is_said_to_be(shop):
    shop.stock("TEA", "A", 900, sells=10)
    shop.stock("TEA", "B", 0, sells=10)
    assert shop.ask("brief", location="A").text.startswith("Nothing needs you today (Ayr)")


def test_without_sales_it_claims_nothing_about_run_outs(shop):
    shop.stock("TEA", "A", 1)
    text = shop.ask("brief").text
    assert "run-outs" not in text
    assert "No past sales" in text
