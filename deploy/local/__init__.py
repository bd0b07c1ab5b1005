"""Runs docker-compose.yml as plain processes on this machine's loopback."""

from deploy.local.cluster import Cluster
from deploy.local.processes import ClusterError

__all__ = ["Cluster", "ClusterError"]
