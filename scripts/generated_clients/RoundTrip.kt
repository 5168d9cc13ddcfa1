// Reads lines of "Model<tab>JSON", and prints each one as the generated model encodes it again.

import org.openapitools.client.infrastructure.Serializer

fun main() {
    for (line in generateSequence(::readLine)) {
        val (model, json) = line.split("\t")
        try {
            val type = Class.forName("org.openapitools.client.models.$model")
            val value = Serializer.gson.fromJson(json, type)
            value.hashCode() // Gson lets a null into a field that forbids it, and this call then fails.
            println(Serializer.gson.toJson(value))
        } catch (error: Exception) {
            println("FAILED ${error.toString().lines().first()}")
        }
    }
}
