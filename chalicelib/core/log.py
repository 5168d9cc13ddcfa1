"""The structured logger that every module writes to."""

from aws_lambda_powertools import Logger

log = Logger(service="masters")
