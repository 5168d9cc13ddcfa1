"""The REST API, made from the Chalice app's routes by Chalice's own generator."""

import json
from typing import Any

from aws_cdk import aws_apigateway as apigateway
from aws_cdk import aws_iam as iam
from aws_cdk import aws_lambda as lambda_
from chalice.deploy.swagger import SwaggerGenerator
from constructs import Construct

from app import app
from infra.common import accept, arn
from infra.stage import Stage

TRY_AGAIN = "We could not finish that. Trying again is safe."
OWN_ERRORS = {
    # Despite its name, the gateway gives this error for a path or method that it does not know.
    "MISSING_AUTHENTICATION_TOKEN": (404, "no_such_route", "There is no such route."),
    "RESOURCE_NOT_FOUND": (404, "no_such_route", "There is no such route."),
    "REQUEST_TOO_LARGE": (413, "too_large", "The request is too large."),
    "THROTTLED": (429, "throttled", "Too many requests. Wait a moment and try again."),
    "DEFAULT_4XX": (400, "bad_input", "The request could not be read."),
    "DEFAULT_5XX": (503, "unavailable", TRY_AGAIN),
}


def rest_api(scope: Construct, stage: Stage, handler: lambda_.Function) -> apigateway.SpecRestApi:
    handler_arn = arn(scope, "lambda", f"function:{stage.prefix}-api")
    swagger = SwaggerGenerator(stage.region, {"api_handler_arn": handler_arn}).generate_swagger(app)
    swagger["info"]["title"] = stage.prefix
    swagger["x-amazon-apigateway-gateway-responses"] = {
        kind: _error(*reply) for kind, reply in OWN_ERRORS.items()
    }
    api = apigateway.SpecRestApi(
        scope,
        "Api",
        rest_api_name=stage.prefix,
        api_definition=apigateway.ApiDefinition.from_inline(swagger),
        endpoint_types=[apigateway.EndpointType.REGIONAL],
        cloud_watch_role=False,
        deploy_options=apigateway.StageOptions(
            stage_name="api",
            throttling_rate_limit=stage.requests_per_second,
            throttling_burst_limit=stage.requests_per_second,
        ),
    )
    api.node.try_remove_child("Endpoint")  # This output would invite clients to bypass the cache.
    gateway = iam.ServicePrincipal("apigateway.amazonaws.com")
    handler.add_permission("Gateway", principal=gateway, source_arn=api.arn_for_execute_api())
    logged = "The function logs failures with the request's id; a line for each public read would be costly."
    accept(api, "APIG1", logged)
    accept(api, "APIG6", logged)
    accept(api, "APIG2", "The function checks every request against the models that OpenAPI is made from.")
    accept(api, "APIG3", "Throttling and the function's cap bound the load; a web ACL is billed by request.")
    return api


def _error(status: int, code: str, message: str) -> dict[str, Any]:
    return {
        "statusCode": str(status),
        "responseParameters": {
            "gatewayresponse.header.Access-Control-Allow-Origin": "'*'",
            "gatewayresponse.header.Cache-Control": "'no-store'",
        },
        "responseTemplates": {"application/json": json.dumps({"error": {"code": code, "message": message}})},
    }
