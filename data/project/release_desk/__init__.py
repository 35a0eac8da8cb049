"""A service that writes release notes, and publishes each version once."""
