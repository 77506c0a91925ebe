BEGIN TRANSACTION;
CREATE TABLE applied_proposals (
	id VARCHAR NOT NULL, 
	user VARCHAR NOT NULL, 
	at DATETIME NOT NULL, 
	position INTEGER, 
	touched JSON, 
	PRIMARY KEY (id)
);
INSERT INTO "applied_proposals" VALUES('49f7897f68c247d295adac8b25f6cf14','ann','2026-12-26 09:29:59.798803',1,'{"product": ["C1"], "location": ["HB", "ML"], "transfer": ["TR-1001"]}');
CREATE TABLE import_choices (
	header VARCHAR NOT NULL, 
	choices JSON NOT NULL, 
	PRIMARY KEY (header)
);
INSERT INTO "import_choices" VALUES('ids of suppliers','{"S1": "Fernway Supply"}');
INSERT INTO "import_choices" VALUES('fdc431c5ff2ffbcab7cb4fc542f8347954967e78e7eeb7daf854d9c9662720dd','{"table": "stock", "columns": {"tally": "on_hand"}, "date_order": null, "decimal_mark": null}');
CREATE TABLE journal_version (
	version_num VARCHAR(32) NOT NULL, 
	PRIMARY KEY (version_num)
);
INSERT INTO "journal_version" VALUES('0002');
CREATE TABLE ledger (
	id INTEGER NOT NULL, 
	at DATETIME NOT NULL, 
	date DATE NOT NULL, 
	user VARCHAR NOT NULL, 
	kind VARCHAR NOT NULL, 
	sku VARCHAR NOT NULL, 
	location VARCHAR NOT NULL, 
	change DOUBLE NOT NULL, 
	reference VARCHAR, 
	reason VARCHAR, 
	reverses INTEGER, 
	batch INTEGER, 
	quantity DOUBLE, 
	detail JSON, 
	PRIMARY KEY (id)
);
INSERT INTO "ledger" VALUES(1,'2026-12-26 09:29:45.719017','2025-06-18','local','import','C1','HB',80.0,'stock.csv',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "ledger" VALUES(2,'2026-12-26 09:29:45.719017','2025-06-18','local','import','C1','ML',47.0,'stock.csv',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "ledger" VALUES(3,'2026-12-26 09:29:45.719017','2025-06-18','local','import','K1','HB',31.0,'stock.csv',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "ledger" VALUES(4,'2026-12-26 09:29:45.719017','2025-06-18','local','import','K1','ML',12.0,'stock.csv',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "ledger" VALUES(5,'2026-12-26 09:29:45.719017','2025-06-18','local','import','M1','HB',23.0,'stock.csv',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "ledger" VALUES(6,'2026-12-26 09:29:45.719017','2025-06-18','local','import','M1','ML',5.0,'stock.csv',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "ledger" VALUES(7,'2026-12-26 09:29:45.719017','2025-06-18','local','import','M2','HB',64.0,'stock.csv',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "ledger" VALUES(8,'2026-12-26 09:29:45.719017','2025-06-18','local','import','M2','ML',18.0,'stock.csv',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "ledger" VALUES(9,'2026-12-26 09:29:48.177512','2025-06-18','local','import','M2','ML',1.0,'count.csv',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "ledger" VALUES(10,'2026-12-26 09:29:59.793354','2025-06-18','ann','create_transfer','C1','HB',-6.0,'TR-1001',NULL,NULL,10,6.0,'{"new_line": {"number": "TR-1001", "sku": "C1", "location": "ML", "source": "HB", "quantity": 6.0, "placed": "2025-06-18"}}');
CREATE TABLE locations (
	code VARCHAR NOT NULL, 
	name VARCHAR NOT NULL, 
	aliases VARCHAR, 
	kind VARCHAR DEFAULT 'store' NOT NULL, 
	region VARCHAR, 
	region_aliases VARCHAR, 
	PRIMARY KEY (code)
);
INSERT INTO "locations" VALUES('HB','Harbour',NULL,'store',NULL,NULL);
INSERT INTO "locations" VALUES('ML','Millbrook',NULL,'store',NULL,NULL);
CREATE TABLE products (
	sku VARCHAR NOT NULL, 
	name VARCHAR NOT NULL, 
	aliases VARCHAR, 
	category VARCHAR, 
	category_aliases VARCHAR, 
	supplier VARCHAR, 
	unit_cost BIGINT, 
	unit_price BIGINT, 
	case_pack DOUBLE, 
	barcode VARCHAR, 
	PRIMARY KEY (sku)
);
INSERT INTO "products" VALUES('K1','Copper Kettle',NULL,'Kitchen',NULL,'Fernway Supply',220000,400000,NULL,NULL);
INSERT INTO "products" VALUES('C1','Beeswax Candle',NULL,'Home',NULL,'Fernway Supply',20000,65000,NULL,NULL);
INSERT INTO "products" VALUES('M1','Blue Mug',NULL,'Kitchen',NULL,'Fernway Supply',30000,90000,NULL,NULL);
INSERT INTO "products" VALUES('M2','Green Mug',NULL,'Kitchen',NULL,'Fernway Supply',30000,90000,NULL,NULL);
CREATE TABLE purchase_orders (
	"order" VARCHAR NOT NULL, 
	line INTEGER NOT NULL, 
	supplier VARCHAR, 
	sku VARCHAR NOT NULL, 
	location VARCHAR NOT NULL, 
	quantity DOUBLE NOT NULL, 
	ordered DATE, 
	promised DATE, 
	received DATE, 
	received_quantity DOUBLE, 
	cancelled DATE, 
	PRIMARY KEY ("order", line)
);
INSERT INTO "purchase_orders" VALUES('PO-7',1,'Fernway Supply','K1','ML',15.0,'2025-06-16','2025-06-21',NULL,NULL,NULL);
CREATE TABLE retail_version (
	version_num VARCHAR(32) NOT NULL, 
	PRIMARY KEY (version_num)
);
INSERT INTO "retail_version" VALUES('0001');
CREATE TABLE sales (
	date DATE NOT NULL, 
	sku VARCHAR NOT NULL, 
	location VARCHAR NOT NULL, 
	quantity DOUBLE NOT NULL, 
	revenue BIGINT, 
	PRIMARY KEY (date, sku, location)
)
 WITHOUT ROWID

;
INSERT INTO "sales" VALUES('2025-05-06','K1','HB',2.0,800000);
INSERT INTO "sales" VALUES('2025-05-20','C1','ML',4.0,260000);
INSERT INTO "sales" VALUES('2025-06-16','M1','HB',3.0,270000);
CREATE TABLE stamps (
	name VARCHAR NOT NULL, 
	value VARCHAR NOT NULL, 
	PRIMARY KEY (name)
);
INSERT INTO "stamps" VALUES('data','b5e1994f3f2c4d2792c5979f5740ff8a');
CREATE TABLE stock (
	sku VARCHAR NOT NULL, 
	location VARCHAR NOT NULL, 
	on_hand DOUBLE NOT NULL, 
	reserved DOUBLE DEFAULT '0' NOT NULL, 
	reorder_point DOUBLE, 
	as_of DATE, 
	PRIMARY KEY (sku, location)
)
 WITHOUT ROWID

;
INSERT INTO "stock" VALUES('C1','HB',74.0,0.0,NULL,'2025-06-18');
INSERT INTO "stock" VALUES('C1','ML',47.0,0.0,NULL,'2025-06-18');
INSERT INTO "stock" VALUES('K1','HB',31.0,0.0,NULL,'2025-06-18');
INSERT INTO "stock" VALUES('K1','ML',12.0,0.0,NULL,'2025-06-18');
INSERT INTO "stock" VALUES('M1','HB',23.0,0.0,NULL,'2025-06-18');
INSERT INTO "stock" VALUES('M1','ML',5.0,0.0,NULL,'2025-06-18');
INSERT INTO "stock" VALUES('M2','HB',64.0,0.0,NULL,'2025-06-18');
INSERT INTO "stock" VALUES('M2','ML',19.0,0.0,NULL,'2025-06-18');
CREATE TABLE suppliers (
	name VARCHAR NOT NULL, 
	aliases VARCHAR, 
	lead_time_days DOUBLE, 
	PRIMARY KEY (name)
);
INSERT INTO "suppliers" VALUES('Fernway Supply','S1',5.0);
CREATE TABLE transfers (
	transfer VARCHAR NOT NULL, 
	line INTEGER NOT NULL, 
	sku VARCHAR NOT NULL, 
	from_location VARCHAR NOT NULL, 
	to_location VARCHAR NOT NULL, 
	quantity DOUBLE NOT NULL, 
	shipped DATE, 
	expected DATE, 
	received DATE, 
	received_quantity DOUBLE, 
	cancelled DATE, 
	PRIMARY KEY (transfer, line)
);
INSERT INTO "transfers" VALUES('TR-1001',1,'C1','HB','ML',6.0,'2025-06-18',NULL,NULL,NULL,NULL);
CREATE INDEX ix_applied_proposals_position ON applied_proposals (position);
CREATE INDEX ix_products_category ON products (category);
CREATE INDEX ix_products_supplier ON products (supplier);
CREATE INDEX ix_sales_sku ON sales (sku, date);
CREATE INDEX ix_purchase_orders_history ON purchase_orders (supplier, received, "order", ordered, promised);
CREATE INDEX ix_purchase_orders_sku ON purchase_orders (sku);
CREATE INDEX ix_transfers_history ON transfers (from_location, to_location, received, transfer, shipped, expected);
CREATE INDEX ix_transfers_sku ON transfers (sku);
CREATE INDEX ix_ledger_sku ON ledger (sku, location);
COMMIT;
