"""Loading files through the data tab's handlers. No browser is needed."""

from contextlib import closing

from assistant.engine.importing.importer import import_files
from assistant.hosting import Host
from tests.conftest import TODAY


def test_memories_survive_the_first_import_once_unless_they_are_about_the_demo(
    library, settings, tmp_path
):
    demo, site = library.runner, library.site
    branch = next(iter(demo.services.reader.catalogue.entities["branch"].values())).name
    for message in (
        "Remember that the van comes on Friday",
        f"Remember that {branch} has a leaking roof",
        f"My branch is {branch}",
        "Always answer in Chinese",
    ):
        demo.run(message, "t", demo.new_turn("ann"))
    assert len(demo.memories.list("ann")) == 4
    (file := tmp_path / "branches.csv").write_text("code,name\nN,North\n")
    import_files(site.own, site.domain.imports, [file], today=TODAY)
    kept = library.runner.memories
    assert [each.text for each in kept.list("ann")] == ["the van comes on Friday", "zh"]
    kept.erase("ann")
    with closing(Host(settings)) as restarted:
        assert not restarted.runner().memories.list("ann")
