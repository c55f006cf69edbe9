"""Usage: python check.py URL EVENTS

Henge at URL holds the file EVENTS under ../visits.spec.json. Expected values come from that file.
"""
import json
import sys
import unittest
from collections import Counter
from urllib.parse import urlparse

import sqlalchemy
from pydruid.db import connect
from pydruid.db.exceptions import ProgrammingError

ADDRESS = urlparse(sys.argv[1])
with open(sys.argv[2], encoding="utf-8") as lines:
    EVENTS = [json.loads(line) for line in lines]


def revenue_by(field):
    totals = Counter()
    for event in EVENTS:
        totals[event[field]] += event["revenue"]
    return totals.most_common()


class DbApi(unittest.TestCase):
    def rows(self, statement, parameters=None, **options):
        with connect(ADDRESS.hostname, ADDRESS.port, **options) as cursor:
            return [tuple(row) for row in cursor.execute(statement, parameters)]

    def test_groups_with_and_without_a_header(self):
        statement = "SELECT country, SUM(revenue) AS revenue FROM visits GROUP BY 1 ORDER BY 2 DESC"
        self.assertEqual(self.rows(statement), revenue_by("country"))
        self.assertEqual(self.rows(statement, header=True), revenue_by("country"))

    def test_fills_in_parameters(self):
        users = {event["user"] for event in EVENTS if event["device"] == "tv" and event["age"] > 40}
        statement = 'SELECT COUNT(DISTINCT "user") AS n FROM visits WHERE device = %(device)s AND age > %(age)s'
        self.assertEqual(self.rows(statement, {"device": "tv", "age": 40}), [(len(users),)])

    def test_keeps_rows_whose_text_ends_in_a_backslash(self):
        statement = "SELECT DISTINCT device || '\\' AS path FROM visits ORDER BY 1"
        self.assertEqual(self.rows(statement), sorted({(event["device"] + "\\",) for event in EVENTS}))

    def test_reports_an_error_with_its_cause(self):
        with self.assertRaisesRegex(ProgrammingError, "nowhere"):
            self.rows("SELECT nowhere FROM visits")


class SqlAlchemy(unittest.TestCase):
    engine = sqlalchemy.create_engine(f"druid://{ADDRESS.netloc}/druid/v2/sql/")

    def test_lists_schemas_and_tables(self):
        inspector = sqlalchemy.inspect(self.engine)
        self.assertIn("druid", inspector.get_schema_names())
        self.assertIn("visits", inspector.get_table_names(schema="druid"))
        # pydruid's has_table does not take the arguments that SQLAlchemy 2's inspector passes.
        with self.engine.connect() as connection:
            self.assertTrue(self.engine.dialect.has_table(connection, "visits"))
            self.assertFalse(self.engine.dialect.has_table(connection, "nowhere"))

    def test_reads_column_types(self):
        columns = {column["name"]: column["type"] for column in sqlalchemy.inspect(self.engine).get_columns("visits")}
        self.assertIsInstance(columns["__time"], sqlalchemy.TIMESTAMP)
        self.assertIsInstance(columns["country"], sqlalchemy.String)
        self.assertIsInstance(columns["age"], sqlalchemy.BigInteger)
        self.assertIsInstance(columns["revenue"], sqlalchemy.Float)

    def test_queries_a_reflected_table(self):
        visits = sqlalchemy.Table("visits", sqlalchemy.MetaData(), autoload_with=self.engine)
        revenue = sqlalchemy.func.sum(visits.c.revenue).label("total")
        query = sqlalchemy.select(visits.c.device, revenue).group_by(visits.c.device).order_by(revenue.desc()).limit(2)
        with self.engine.connect() as connection:
            self.assertEqual([tuple(row) for row in connection.execute(query)], revenue_by("device")[:2])


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
