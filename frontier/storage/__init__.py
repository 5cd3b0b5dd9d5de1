"""Files: the codec from typed values to JSON, versioned documents, and atomic writes."""
