"""Any agent in any environment: run folders, networks, loading, recording and replay."""
