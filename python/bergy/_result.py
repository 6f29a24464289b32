"""Rows in memory, in Arrow's format."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bergy._library import native

if TYPE_CHECKING:
    import pandas
    import polars
    import pyarrow


class Result:
    """Rows that any Arrow consumer can read, any number of times. They outlive the connection."""

    def __init__(self, rows: object) -> None:
        self._rows = rows

    @property
    def columns(self) -> tuple[str, ...]:
        """The names of the columns. A statement that gives no rows has none."""
        return native.columns(self._rows)

    def __len__(self) -> int:
        return native.row_count(self._rows)

    def __repr__(self) -> str:
        return f"<bergy.Result rows={len(self)} columns={self.columns}>"

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """The Arrow PyCapsule protocol. As it allows, the requested schema has no effect."""
        return native.export(self._rows)

    def to_arrow(self) -> pyarrow.Table:
        """A table that shares the result's memory."""
        import pyarrow

        return pyarrow.table(self)

    def to_pandas(self) -> pandas.DataFrame:
        """A data frame, by way of PyArrow. A column of integers with a NULL keeps every digit."""
        import pandas
        import pyarrow

        table = self.to_arrow()
        frame: pandas.DataFrame = table.to_pandas()
        # PyArrow makes floats of those, which round an id above 2 ** 53.
        for index, column in enumerate(table.columns):
            if pyarrow.types.is_integer(column.type) and column.null_count:
                name = str(column.type).replace("uint", "UInt").replace("int", "Int")
                nullable = {column.type: pandas.api.types.pandas_dtype(name)}
                frame.isetitem(index, column.to_pandas(types_mapper=nullable.get))
        return frame

    def to_polars(self) -> polars.DataFrame:
        """A data frame. It needs no PyArrow."""
        import polars

        return polars.DataFrame(self)
