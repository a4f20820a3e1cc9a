"""What runs inside a learner's own Python, which may be 3.8. These files import only the standard library."""
