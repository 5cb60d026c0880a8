"""What is known about exactly this source state, and whether that is still the state."""
