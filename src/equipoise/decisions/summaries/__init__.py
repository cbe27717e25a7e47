"""Decision points and regions as aggregate tables. Each is tied to those that came before."""
