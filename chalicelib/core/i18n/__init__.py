"""The four languages: choosing one, its catalogues, and how it writes numbers and times."""
