"""What is asked: oracles, the types of their outputs, and the reading of replies."""
