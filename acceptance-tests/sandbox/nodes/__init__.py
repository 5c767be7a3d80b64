"""Simulated nodes, on a real Kubernetes API server."""
