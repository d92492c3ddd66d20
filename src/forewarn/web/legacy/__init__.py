"""The two apps of version 0.1.0. Only their migrations remain, and every database starts with them."""
