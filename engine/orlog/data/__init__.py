"""Tables in and out: files, lists and DataFrames."""
