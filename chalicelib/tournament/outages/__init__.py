"""Our own outages, and what they do to deadlines and to play. No other package reasons about them.

uptime.py is the record of when players could reach us, and store.py keeps it. Other packages use it through
questions.py.
"""
