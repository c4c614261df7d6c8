"""What an admin starts. Each has a runner of the same name, which does the work in a job."""
