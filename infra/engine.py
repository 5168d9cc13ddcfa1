"""The engine on Fargate, behind TLS. The sweep starts its tasks when they are needed."""

from aws_cdk import Duration, IgnoreMode, Stack
from aws_cdk import aws_certificatemanager as acm
from aws_cdk import aws_ec2 as ec2
from aws_cdk import aws_ecr_assets as images
from aws_cdk import aws_ecs as ecs
from aws_cdk import aws_elasticloadbalancingv2 as elb
from aws_cdk import aws_iam as iam
from aws_cdk import aws_route53 as route53
from aws_cdk import aws_route53_targets as aliases
from constructs import Construct

from infra.common import accept, log_group, zone_of
from infra.package import ROOT
from infra.permissions import Permissions
from infra.stage import Stage

PORT = 8080
OPEN_FILES = 65535


class Engine(Construct):
    def __init__(
        self, scope: Construct, stage: Stage, environment: dict[str, str], permissions: Permissions
    ) -> None:
        super().__init__(scope, "Engine")
        # Tasks have public addresses, so no NAT gateway is needed; only the load balancer may call them.
        vpc = ec2.Vpc(
            self,
            "Network",
            max_azs=2,
            nat_gateways=0,
            subnet_configuration=[ec2.SubnetConfiguration(name="Public", subnet_type=ec2.SubnetType.PUBLIC)],
        )
        vpc.add_gateway_endpoint("Table", service=ec2.GatewayVpcEndpointAwsService.DYNAMODB)
        accept(vpc, "VPC7", "The network holds only the engine; flow logs would keep players' IP addresses.")
        cluster = ecs.Cluster(self, "Cluster", cluster_name=stage.prefix, vpc=vpc)
        accept(cluster, "ECS4", "The free CPU, memory and load balancer metrics are enough for the engine.")
        # We set no desired count, or a deploy during the finals would reset what `advance` has set.
        self.service = ecs.FargateService(
            self,
            "Service",
            service_name=stage.prefix,
            cluster=cluster,
            task_definition=self._task(environment, permissions),
            assign_public_ip=True,
            propagate_tags=ecs.PropagatedTagSource.SERVICE if stage.tags else None,
            min_healthy_percent=100,
            max_healthy_percent=200,
            circuit_breaker=ecs.DeploymentCircuitBreaker(rollback=True),
        )
        self.targets = self._listener(stage, vpc).add_targets(
            "Tasks",
            port=PORT,
            protocol=elb.ApplicationProtocol.HTTP,
            targets=[self.service],
            # Sockets never drain by themselves, and their clients resume on another task.
            # The balancer closes them after this delay and before SIGTERM. See `TableRunner.hand_over`.
            deregistration_delay=Duration.seconds(5),
            health_check=elb.HealthCheck(
                path="/health",
                interval=Duration.seconds(5),
                timeout=Duration.seconds(4),
                healthy_threshold_count=2,
                unhealthy_threshold_count=3,
            ),
        )

    def _task(self, environment: dict[str, str], permissions: Permissions) -> ecs.FargateTaskDefinition:
        role = iam.Role(self, "Role", assumed_by=iam.ServicePrincipal("ecs-tasks.amazonaws.com"))
        permissions.grant(role, "engine")
        task = ecs.FargateTaskDefinition(self, "Task", cpu=1024, memory_limit_mib=2048, task_role=role)
        task.add_container(
            "engine",
            image=ecs.ContainerImage.from_asset(
                str(ROOT), platform=images.Platform.LINUX_AMD64, ignore_mode=IgnoreMode.DOCKER
            ),
            # Fargate sets AWS_REGION, which boto3 does not read.
            environment=environment | {"AWS_DEFAULT_REGION": Stack.of(self).region},
            port_mappings=[ecs.PortMapping(container_port=PORT)],
            ulimits=[ecs.Ulimit(name=ecs.UlimitName.NOFILE, soft_limit=OPEN_FILES, hard_limit=OPEN_FILES)],
            readonly_root_filesystem=True,
            stop_timeout=Duration.seconds(30),
            logging=ecs.LogDrivers.aws_logs(
                stream_prefix="engine", log_group=log_group(self), mode=ecs.AwsLogDriverMode.NON_BLOCKING
            ),
        )
        accept(task, "ECS2", "The environment holds names and settings, and no secret.")
        accept(task, "IAM5[Resource::*]", "ecr:GetAuthorizationToken has no resource type.")
        return task

    def _listener(self, stage: Stage, vpc: ec2.Vpc) -> elb.ApplicationListener:
        self.balancer = elb.ApplicationLoadBalancer(
            self,
            "Balancer",
            vpc=vpc,
            internet_facing=True,
            drop_invalid_header_fields=True,
            idle_timeout=Duration.minutes(2),
        )
        accept(self.balancer, "ELB2", "Access logs would keep spectators' IP addresses for no purpose.")
        accept(self.balancer, "EC23", "Anyone may watch a table, on port 443.")
        zone = zone_of(self, stage)
        target = route53.RecordTarget.from_alias(aliases.LoadBalancerTarget(self.balancer))
        route53.ARecord(self, "Address", zone=zone, record_name=f"{stage.engine_domain}.", target=target)
        validation = acm.CertificateValidation.from_dns(zone)
        certificate = acm.Certificate(
            self, "Certificate", domain_name=stage.engine_domain, validation=validation
        )
        return self.balancer.add_listener(
            "Tls",
            port=443,
            certificates=[elb.ListenerCertificate.from_certificate_manager(certificate)],
            ssl_policy=elb.SslPolicy.RECOMMENDED_TLS,
        )
