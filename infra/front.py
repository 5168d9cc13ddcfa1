"""One CloudFront distribution: the web client, and the API behind a cache that obeys its headers."""

import json
import re
from fnmatch import fnmatchcase
from functools import partial

from aws_cdk import Aws, Duration, RemovalPolicy
from aws_cdk import aws_apigateway as apigateway
from aws_cdk import aws_certificatemanager as acm
from aws_cdk import aws_cloudfront as cloudfront
from aws_cdk import aws_cloudfront_origins as origins
from aws_cdk import aws_route53 as route53
from aws_cdk import aws_route53_targets as aliases
from aws_cdk import aws_s3 as s3
from aws_cdk import aws_s3_deployment as upload
from constructs import Construct

from chalicelib.api.routes.index import ALL_ROUTES
from chalicelib.api.routing import Operation
from chalicelib.api.screens.reader import Reading
from chalicelib.core.branded_pages import brand_config, branded_files
from chalicelib.core.i18n.languages import LANGUAGES
from chalicelib.core.stage_issuers import Issuer
from chalicelib.core.values import Value
from infra.app_links import app_link_files
from infra.common import accept, accept_wildcard, log_group, zone_of
from infra.package import ROOT
from infra.stage import Stage
from infra.storage import private_bucket


def _page_behavior(
    origin: cloudfront.IOrigin, headers: cloudfront.ResponseHeadersPolicy
) -> cloudfront.BehaviorOptions:
    return cloudfront.BehaviorOptions(
        origin=origin,
        viewer_protocol_policy=cloudfront.ViewerProtocolPolicy.REDIRECT_TO_HTTPS,
        response_headers_policy=headers,
    )


def _is_translated(operation: Operation) -> bool:
    return issubclass(operation.models.get("query", Value), Reading)


class Front(Construct):
    def __init__(
        self,
        scope: Construct,
        stage: Stage,
        certificate: acm.ICertificate,
        api: apigateway.RestApiBase,
        issuer: Issuer,
    ) -> None:
        super().__init__(scope, "Front")
        self._stage = stage
        self._headers = self._security_headers("Headers", stage.prefix, "'none'")
        files = private_bucket(self, "Files", removal_policy=RemovalPolicy.RETAIN)
        pages = origins.S3BucketOrigin.with_origin_access_control(files)
        behaviors = self._api_behaviors(origins.RestApiOrigin(api))
        if stage.embed_origins:  # Only the page that signs nobody in may be framed.
            framed = self._security_headers("EmbedHeaders", f"{stage.prefix}-embed", *stage.embed_origins)
            behaviors["/embed.html"] = _page_behavior(pages, framed)
        self.distribution = cloudfront.Distribution(
            self,
            "Distribution",
            domain_names=[stage.domain],
            certificate=certificate,
            default_root_object="index.html",
            http_version=cloudfront.HttpVersion.HTTP2_AND_3,
            default_behavior=_page_behavior(pages, self._headers),
            additional_behaviors=behaviors,
            # CloudFront would otherwise repeat these for ten seconds, whatever their headers say.
            error_responses=[
                cloudfront.ErrorResponse(http_status=status, ttl=Duration.seconds(0))
                for status in (404, 500, 502, 503, 504)
            ],
        )
        accept(self.distribution, "CFR1", "Players and spectators are everywhere.")
        accept(self.distribution, "CFR2", "The API is throttled, and a web ACL is billed by request.")
        accept(self.distribution, "CFR3", "Access logs would keep players' IP addresses for no purpose.")
        zone = zone_of(self, stage)
        target = route53.RecordTarget.from_alias(aliases.CloudFrontTarget(self.distribution))
        route53.ARecord(self, "Ipv4", zone=zone, record_name=f"{stage.domain}.", target=target)
        route53.AaaaRecord(self, "Ipv6", zone=zone, record_name=f"{stage.domain}.", target=target)
        self._upload(files, issuer)

    def _api_behaviors(self, origin: cloudfront.IOrigin) -> dict[str, cloudfront.BehaviorOptions]:
        """A public read has no token in its cache key, so all players share one copy of it."""
        behavior = partial(cloudfront.BehaviorOptions, origin=origin, response_headers_policy=self._headers)
        shared = partial(
            behavior,
            allowed_methods=cloudfront.AllowedMethods.ALLOW_GET_HEAD_OPTIONS,
            # Many calendar apps fetch a `webcal` address over plain HTTP first.
            viewer_protocol_policy=cloudfront.ViewerProtocolPolicy.REDIRECT_TO_HTTPS,
        )
        personal = partial(
            behavior,
            allowed_methods=cloudfront.AllowedMethods.ALLOW_ALL,
            viewer_protocol_policy=cloudfront.ViewerProtocolPolicy.HTTPS_ONLY,
            cache_policy=self._cache("personal", "Accept-Language", "Authorization"),
            origin_request_policy=cloudfront.OriginRequestPolicy.ALL_VIEWER_EXCEPT_HOST_HEADER,
        )
        by_language = [self._by_language()]
        translated = shared(
            cache_policy=self._cache("shared", "Accept-Language"), function_associations=by_language
        )
        untranslated = shared(cache_policy=self._cache("wordless"))
        # Even with max-age=0, CloudFront would serve its old copy while the API is failing.
        uncached = shared(cache_policy=cloudfront.CachePolicy.CACHING_DISABLED)
        operations = {
            re.sub(r"\{\w+\}", "*", each.path): each for routes in ALL_ROUTES for each in routes.operations
        }
        public = {}
        for pattern, operation in sorted(operations.items()):
            if operation.who != "anyone":
                continue
            if not operation.max_age:
                public[pattern] = uncached
            else:
                public[pattern] = translated if _is_translated(operation) else untranslated
        # The first match wins and `*` matches slashes, so a personal route beneath a public one goes first.
        beneath = [
            own for own in operations if own not in public and any(fnmatchcase(own, p) for p in public)
        ]
        home = personal(function_associations=by_language)
        return dict.fromkeys(beneath, personal()) | public | {"/v1/home": home, "/v1/*": personal()}

    def _by_language(self) -> cloudfront.FunctionAssociation:
        languages, default = json.dumps(LANGUAGES), json.dumps(self._stage.default_language)
        constants = f"var LANGUAGES = {languages}, DEFAULT = {default};"
        code = f"{constants}\n{(ROOT / 'infra/by_language.js').read_text('utf-8')}"
        function = cloudfront.Function(
            self,
            "ByLanguage",
            function_name=f"{self._stage.prefix}-by-language",
            code=cloudfront.FunctionCode.from_inline(code),
            runtime=cloudfront.FunctionRuntime.JS_2_0,
        )
        return cloudfront.FunctionAssociation(
            function=function, event_type=cloudfront.FunctionEventType.VIEWER_REQUEST
        )

    def _cache(self, name: str, *key_headers: str) -> cloudfront.CachePolicy:
        return cloudfront.CachePolicy(
            self,
            name,
            cache_policy_name=f"{self._stage.prefix}-{name}",
            # With a minimum above zero, CloudFront would cache even a reply that is marked private.
            min_ttl=Duration.seconds(0),
            default_ttl=Duration.seconds(0),
            max_ttl=Duration.days(1),
            header_behavior=cloudfront.CacheHeaderBehavior.allow_list(*key_headers) if key_headers else None,
            query_string_behavior=cloudfront.CacheQueryStringBehavior.all(),
            enable_accept_encoding_brotli=True,
            enable_accept_encoding_gzip=True,
        )

    def _security_headers(self, id: str, name: str, *framed_by: str) -> cloudfront.ResponseHeadersPolicy:
        return cloudfront.ResponseHeadersPolicy(
            self,
            id,
            response_headers_policy_name=name,
            security_headers_behavior=cloudfront.ResponseSecurityHeadersBehavior(
                # frame-ancestors works only as a header. The rest of the policy is in the page.
                content_security_policy=cloudfront.ResponseHeadersContentSecurityPolicy(
                    content_security_policy=f"frame-ancestors {' '.join(framed_by)}", override=True
                ),
                content_type_options=cloudfront.ResponseHeadersContentTypeOptions(override=True),
                referrer_policy=cloudfront.ResponseHeadersReferrerPolicy(
                    referrer_policy=cloudfront.HeadersReferrerPolicy.NO_REFERRER, override=True
                ),
                strict_transport_security=cloudfront.ResponseHeadersStrictTransportSecurity(
                    access_control_max_age=Duration.days(365), override=True
                ),
            ),
        )

    def _upload(self, files: s3.Bucket, issuer: Issuer) -> None:
        config = {"api_url": self._stage.web_url, "sandbox": False, **issuer.web_config()}
        branded = branded_files(self._stage) | {"config.json": json.dumps(config | brand_config(self._stage))}
        deploy = partial(
            upload.BucketDeployment,
            self,
            destination_bucket=files,
            # Browsers ask again each time; CloudFront keeps the files until the next upload clears them.
            cache_control=[upload.CacheControl.from_string("max-age=0, s-maxage=86400")],
            distribution=self.distribution,
            memory_limit=512,
            log_group=log_group(self, "UploadLogs"),
        )
        typed = app_link_files(self._stage)
        deployment = deploy(
            "Upload",
            sources=[
                upload.Source.asset(str(ROOT / "chalicelib/web"), exclude=["*.py", "__pycache__", *branded]),
                *(upload.Source.data(name, text) for name, text in branded.items()),
            ],
            # This upload deletes every other file, including the links of an app that was removed.
            exclude=[key for texts in typed.values() for key in texts] or None,
        )
        for content_type, texts in typed.items():
            deploy(
                f"Upload-{content_type.partition('/')[2]}",
                sources=[upload.Source.data(key, text) for key, text in texts.items()],
                content_type=content_type,
                prune=False,
            )
        uploader = deployment.handler_role.node.scope
        assert uploader is not None
        reason = "The CDK's own uploader, which runs only during a deploy."
        assets = f"arn:aws:s3:::cdk-hnb659fds-assets-{Aws.ACCOUNT_ID}-{self._stage.region}/*"
        for resource in ("*", assets, files.arn_for_objects("*")):
            accept_wildcard(uploader, resource, reason)
        for action in ("Abort", "DeleteObject", "GetBucket", "GetObject", "List"):
            accept(uploader, f"IAM5[Action::s3:{action}*]", reason)
        logging = "arn:<AWS::Partition>:iam::aws:policy/service-role/AWSLambdaBasicExecutionRole"
        accept(uploader, f"IAM4[Policy::{logging}]", reason)
        accept(uploader, "L1", reason)
