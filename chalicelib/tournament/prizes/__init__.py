"""What each place wins, and the awards, keepsakes and anchors that follow."""
