"""A season's finals, from the invitations to the last round.

Read the files in this order:

1. The rules, which are pure functions. model.py has the one value, `Finals`. Its parts and their rules are in
   roster/ and weekend/. catch_up.py brings the value up to a moment, and scheduling.py postpones or cancels.
2. What players are told. situation.py says where one player stands, and news/ turns that into mail.
3. store.py reads the stored finals.
4. service.py has `change_finals`, the only function that writes them, and the use cases that call it.
"""
