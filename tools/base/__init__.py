"""What all the other packages share. It imports none of them."""
