"""A synthesised template, with its references resolved as a deployment would resolve them."""

import json

from chalicelib.local.emulators import ACCOUNT

ARNS = {
    "AWS::IAM::Role": "arn:aws:iam::{account}:role/{name}",
    "AWS::Lambda::Function": "arn:aws:lambda:{region}:{account}:function:{name}",
    "AWS::Logs::LogGroup": "arn:aws:logs:{region}:{account}:log-group:{name}:*",
    "AWS::S3::Bucket": "arn:aws:s3:::{name}",
    "AWS::SQS::Queue": "arn:aws:sqs:{region}:{account}:{name}",
}
NAMES = ("FunctionName", "QueueName", "Name")


class Template:
    def __init__(self, folder, stage, region):
        self.folder, self.region, self.name = folder, region, f"masters-{stage}"
        self.path = folder / f"{self.name}.template.json"
        self.raw = json.loads(self.path.read_text())
        self.resources = self.raw["Resources"]

    def all(self, kind):
        """The resolved properties of each resource of a type, by logical id."""
        found = {key: each for key, each in self.resources.items() if each["Type"] == f"AWS::{kind}"}
        return {key: self.resolve(each.get("Properties", {})) for key, each in found.items()}

    def one(self, kind):
        (only,) = self.all(kind).values()
        return only

    def named(self, kind, name_property):
        """The resources that the stack names, by what follows the stack's own name."""
        return {
            each[name_property].removeprefix(f"{self.name}-"): each
            for each in self.all(kind).values()
            if name_property in each
        }

    @property
    def functions(self):
        return self.named("Lambda::Function", "FunctionName")

    @property
    def container(self):
        (only,) = self.one("ECS::TaskDefinition")["ContainerDefinitions"]
        return only

    @property
    def environment(self):
        return self.functions["api"]["Environment"]["Variables"]

    @property
    def package(self):
        return self.folder / f"asset.{self.functions['api']['Code']['S3Key'].removesuffix('.zip')}"

    def statements(self, role_arn):
        role = role_arn.rpartition("/")[2]
        assert self.all("IAM::Role")[role].keys() <= {"AssumeRolePolicyDocument", "Tags"}
        policies = [each for each in self.all("IAM::Policy").values() if role in each["Roles"]]
        return [statement for each in policies for statement in each["PolicyDocument"]["Statement"]]

    def resolve(self, value):
        match value:
            case {"Ref": "AWS::AccountId"}:
                return ACCOUNT
            case {"Ref": "AWS::Partition"}:
                return "aws"
            case {"Ref": key}:
                return self._name(key)
            case {"Fn::GetAtt": [key, "Arn"]} if self.resources[key]["Type"] in ARNS:
                pattern = ARNS[self.resources[key]["Type"]]
                return pattern.format(region=self.region, account=ACCOUNT, name=self._name(key))
            case {"Fn::GetAtt": [key, attribute]}:
                return f"{key}.{attribute}"
            case {"Fn::Join": [separator, list(parts)]}:
                return separator.join(map(str, self.resolve(parts)))
            case dict():
                return {key: self.resolve(each) for key, each in value.items()}
            case list():
                return [self.resolve(each) for each in value]
        return value

    def _name(self, key):
        properties = self.resources.get(key, {}).get("Properties", {})
        return next((properties[name] for name in NAMES if name in properties), key)
