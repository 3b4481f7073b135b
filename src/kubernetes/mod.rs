//! Any Kubernetes API: connection, kubeconfig and readiness.
