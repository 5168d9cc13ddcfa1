// Reads lines of "Model<tab>JSON", and prints each one as the generated model encodes it again.

using System;
using Newtonsoft.Json;

while (Console.ReadLine() is string line)
{
    var parts = line.Split('\t');
    try
    {
        var type = Type.GetType($"Org.OpenAPITools.Model.{parts[0]}", throwOnError: true);
        Console.WriteLine(JsonConvert.SerializeObject(JsonConvert.DeserializeObject(parts[1], type)));
    }
    catch (Exception error)
    {
        Console.WriteLine($"FAILED {error.Message.ReplaceLineEndings(" ")}");
    }
}
