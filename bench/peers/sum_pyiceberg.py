"""Sum a column with PyIceberg.

usage: sum_pyiceberg.py METADATA_FILE COLUMN
"""

import sys

import pyarrow.compute as pc
from pyiceberg.table import StaticTable

location, column = sys.argv[1:]
print(pc.sum(StaticTable.from_metadata(location).scan(selected_fields=(column,)).to_arrow()[0]))
