"""The tests open thousands of SQLite files, so they share compiled SQL and never wait for the disk.

The processes that tests start, and kill, use SQLite as the product sets it up.
"""

from assistant.engine.storage.sqlite import _engine


class _CompiledSql(dict):
    """SQLAlchemy starts each key with the engine's own dialect object, and these are all alike."""

    def get(self, key):
        return super().get(key[1:])

    def __setitem__(self, key, compiled):
        if len(self) > 2000:
            self.clear()
        super().__setitem__(key[1:], compiled)


_COMPILED = _CompiledSql()


def quick_engine(url, *pragmas):
    writes = "query_only = ON" not in pragmas
    engine = _engine(url, *["synchronous = OFF"] * writes, *pragmas)
    engine.update_execution_options(compiled_cache=_COMPILED)
    return engine
