"""Tables of stored measurements, for pages, spreadsheets and the terminal."""
