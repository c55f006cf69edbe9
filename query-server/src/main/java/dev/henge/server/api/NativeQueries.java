package dev.henge.server.api;

import com.fasterxml.jackson.databind.JsonNode;
import dev.henge.engine.DataSources;
import dev.henge.engine.QueryEngine;
import dev.henge.json.Json;
import dev.henge.json.JsonField;
import dev.henge.lookup.Lookups;
import dev.henge.query.QueryParser;
import dev.henge.server.admission.Admission;
import dev.henge.server.admission.QueryId;
import dev.henge.time.Deadline;
import io.javalin.http.Context;
import java.util.function.Function;

/** Takes a native query from its request, through admission and the engine, to its reply. */
public record NativeQueries(
    Admission admission,
    QueryEngine engine,
    Function<Deadline, Lookups> lookups,
    DataSources sources) {

  public byte[] answer(Context request) {
    return answer(request, Json.parse(request.bodyAsBytes()));
  }

  /** For a request that holds several queries. */
  public byte[] answer(Context request, JsonNode query) {
    JsonField context = JsonField.root(query).get("context");
    return admission.run(
        request,
        QueryId.Kind.NATIVE,
        context,
        deadline ->
            engine.answer(
                QueryParser.parse(query, lookups.apply(deadline)),
                sources.under(context),
                deadline));
  }
}
