"""Who each process of a job is, who waited for whom, and where the failure began."""
