"""Pictures from IDX files, folders and arrays."""
