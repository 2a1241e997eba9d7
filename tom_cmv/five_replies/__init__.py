"""The five-replies task: its solvers, scorers, parser and judge."""
