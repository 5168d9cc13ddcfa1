"""The public account of a weekend: as it goes, once it is over, and its verification."""
