"""The deployment, as an AWS CDK app. `python -m infra --help` says how to synthesise and deploy it."""
