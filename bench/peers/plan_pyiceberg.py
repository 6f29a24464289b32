"""Plan a scan with PyIceberg, and print the count and size of its files.

usage: plan_pyiceberg.py METADATA_FILE FILTER
"""

import sys

from pyiceberg.table import StaticTable

location, where = sys.argv[1:]
tasks = list(StaticTable.from_metadata(location).scan(row_filter=where or "true").plan_files())
print(f"{len(tasks)} files, {sum(task.file.file_size_in_bytes for task in tasks)} bytes")
