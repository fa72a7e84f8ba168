"""What the rules and commands need: a run's scope, its jobs and its checks."""
