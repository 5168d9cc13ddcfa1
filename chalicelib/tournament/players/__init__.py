"""Who the players are: profiles, erasure and fair-play flags."""
