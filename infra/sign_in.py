"""The players' issuer: the game's own, or a Cognito pool that the stack makes."""

from aws_cdk import Aws, CfnOutput, RemovalPolicy, Stack
from aws_cdk import aws_cognito as cognito
from constructs import Construct

from chalicelib.core.aws.tokens import HOST_SCOPE
from chalicelib.core.stage_issuers import Issuer
from infra.common import accept
from infra.stage import Stage


def players_issuer(scope: Construct, stage: Stage) -> Issuer:
    return stage.issuer or _cognito(scope, stage)


def _cognito(scope: Construct, stage: Stage) -> Issuer:
    pool = cognito.UserPool(
        scope,
        "Players",
        feature_plan=cognito.FeaturePlan.LITE,
        self_sign_up_enabled=False,
        sign_in_aliases=cognito.SignInAliases(username=True, email=True),
        account_recovery=cognito.AccountRecovery.EMAIL_ONLY,
        password_policy=cognito.PasswordPolicy(
            min_length=10, require_digits=True, require_symbols=True, require_uppercase=True
        ),
        deletion_protection=True,
        removal_policy=RemovalPolicy.RETAIN,
    )
    accept(pool, "COG2", "Prizes are in-game only, and a second factor would keep players from their seats.")
    accept(pool, "COG8", "The Plus plan is billed for each active player, and prizes are in-game only.")
    prefix = f"{stage.prefix}-{Aws.ACCOUNT_ID}"
    domain = pool.add_domain("Domain", cognito_domain=cognito.CognitoDomainOptions(domain_prefix=prefix))
    web = pool.add_client(
        "Web",
        prevent_user_existence_errors=True,
        o_auth=cognito.OAuthSettings(
            flows=cognito.OAuthFlows(authorization_code_grant=True),
            scopes=[cognito.OAuthScope.OPENID],
            callback_urls=[f"{stage.web_url}/"],
            logout_urls=[f"{stage.web_url}/"],
        ),
    )
    identifier, scope_name = HOST_SCOPE.split("/")
    host_scope = cognito.ResourceServerScope(scope_name=scope_name, scope_description="The game's servers")
    server = pool.add_resource_server("Api", identifier=identifier, scopes=[host_scope])
    host = pool.add_client(
        "Host",
        generate_secret=True,
        o_auth=cognito.OAuthSettings(
            flows=cognito.OAuthFlows(client_credentials=True),
            scopes=[cognito.OAuthScope.resource_server(server, host_scope)],
        ),
    )
    stack = Stack.of(scope)
    CfnOutput(stack, "UserPoolId", value=pool.user_pool_id)
    CfnOutput(stack, "HostClientId", value=host.user_pool_client_id)
    CfnOutput(stack, "TokenUrl", value=f"{domain.base_url()}/oauth2/token")
    # The values are placeholders until the deploy, so they cannot be validated.
    return Issuer.model_construct(
        url=pool.user_pool_provider_url,
        jwks_url=f"{pool.user_pool_provider_url}/.well-known/jwks.json",
        audiences=(web.user_pool_client_id, host.user_pool_client_id),
        host_clients=(host.user_pool_client_id,),
        web_client_id=web.user_pool_client_id,
    )
