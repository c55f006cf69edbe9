package dev.henge.server;

import com.fasterxml.jackson.databind.JsonNode;
import dev.henge.catalog.LiveRows;
import dev.henge.coordination.CatalogClient;
import dev.henge.coordination.InputTopics;
import dev.henge.coordination.Installation;
import dev.henge.engine.QueryEngine;
import dev.henge.error.ErrorCode;
import dev.henge.error.HengeException;
import dev.henge.json.Json;
import dev.henge.json.JsonField;
import dev.henge.query.QueryParser;
import dev.henge.server.admission.Admission;
import dev.henge.server.admission.QueryId;
import dev.henge.server.admission.RequestBodies;
import dev.henge.server.data.DataGatherer;
import dev.henge.server.data.SegmentCache;
import dev.henge.server.lookup.LookupApi;
import dev.henge.server.lookup.LookupRegistry;
import dev.henge.server.sql.PinnedSources;
import dev.henge.server.sql.SqlEngine;
import dev.henge.server.sql.http.SqlApi;
import dev.henge.server.sql.schema.Schemas;
import dev.henge.storage.DeepStorage;
import io.javalin.Javalin;
import io.javalin.compression.CompressionStrategy;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.function.Function;

/** The query role: Druid's HTTP API over the timeline and the live rows. */
public final class QueryServer implements AutoCloseable {
  static final int MAX_BODY_BYTES = 16 << 20;
  static final String JSON = "application/json";

  /**
   * Where the server listens and keeps its files. It has no authentication, so only loopback will
   * do.
   */
  public record Settings(InetAddress host, int port, DeepStorage deepStorage, Path cacheFolder) {
    public Settings {
      requireLoopback(host);
    }

    public static void requireLoopback(InetAddress host) {
      if (!host.isLoopbackAddress()) {
        throw new HengeException(
            ErrorCode.INVALID_INPUT,
            "Henge has no authentication, so it listens only on loopback addresses, and %s is not one."
                .formatted(host.getHostAddress()));
      }
    }
  }

  private final InputTopics topics;
  private final QueryEngine engine = new QueryEngine();
  private final Admission admission = new Admission();
  private final DataGatherer data;
  private final LookupRegistry lookups;
  private final SqlEngine sql;
  private final Javalin http;

  private QueryServer(
      Settings settings, Installation installation, CatalogClient catalog, LiveRows liveRows)
      throws IOException {
    data =
        new DataGatherer(
            catalog, liveRows, new SegmentCache(settings.deepStorage, settings.cacheFolder));

    topics = new InputTopics(installation);
    lookups =
        LookupRegistry.start(
            installation,
            catalog,
            topics,
            settings.deepStorage,
            settings.cacheFolder.resolve("lookups"));
    sql =
        new SqlEngine(
            engine,
            admission,
            deadline -> new Schemas(catalog.current(), lookups.forQuery(deadline)),
            () -> new PinnedSources(data));
    SupervisorApi supervisors = new SupervisorApi(installation, catalog, topics);
    DatasourceApi datasources = new DatasourceApi(installation, catalog, topics, data);
    http =
        Javalin.create(
            config -> {
              config.startup.showJavalinBanner = false;
              config.startup.showOldJavalinVersionWarning = false;
              config.startup.startupWatcherEnabled = false;
              config.http.maxRequestSize = MAX_BODY_BYTES;
              // Over loopback, compressing a reply takes longer than sending it.
              config.http.compressionStrategy = CompressionStrategy.NONE;
              route(config.routes, supervisors, datasources);
              new LookupApi(installation, catalog, lookups).route(config.routes);
            });
  }

  public static QueryServer start(
      Settings settings, Installation installation, CatalogClient catalog, LiveRows liveRows)
      throws IOException {
    QueryServer server = new QueryServer(settings, installation, catalog, liveRows);
    server.http.start(settings.host.getHostAddress(), settings.port);
    server.sql.warmUp();
    return server;
  }

  private void route(RoutesConfig routes, SupervisorApi supervisors, DatasourceApi datasources) {
    routes.before(request -> LocalCallers.check(request.header("Host"), request.header("Origin")));
    boundBodies(routes);
    routes.get("/status/health", json(request -> isHealthy()));
    routes.post("/druid/v2", request -> request.contentType(JSON).result(answer(request)));
    routes.delete("/druid/v2/{id}", request -> cancel(request, QueryId.Kind.NATIVE));
    routes.delete("/druid/v2/sql/{id}", request -> cancel(request, QueryId.Kind.SQL));
    new SqlApi(sql, admission).route(routes);
    routes.get("/druid/v2/datasources", json(request -> supervisors.list()));
    new DiscoveryApi(data.catalog()).route(routes);
    routes.post("/druid/indexer/v1/supervisor", json(supervisors::post));
    routes.get("/druid/indexer/v1/supervisor", json(request -> supervisors.list()));
    routes.get("/druid/indexer/v1/supervisor/{name}", json(supervisors::get));
    routes.get("/henge/v1/datasources/{name}", json(datasources::status));
    routes.get("/henge/v1/datasources/{name}/segments", json(datasources::segments));
    routes.post("/henge/v1/datasources/{name}/flush", json(datasources::flush));
    ErrorReplies.route(routes);
  }

  private static void boundBodies(RoutesConfig routes) {
    RequestBodies bodies = new RequestBodies(MAX_BODY_BYTES);
    routes.before(
        request -> {
          if (!LookupApi.streamsBody(request)) {
            bodies.reserve(request);
          }
        });
    routes.after(bodies::release);
  }

  static Handler json(Function<Context, Object> endpoint) {
    return request -> request.contentType(JSON).result(Json.toBytes(endpoint.apply(request)));
  }

  /** Fails once the catalog can no longer be followed. */
  private boolean isHealthy() {
    data.catalog().current();
    return true;
  }

  private byte[] answer(Context request) {
    JsonNode query = Json.parse(request.bodyAsBytes());
    return admission.run(
        request,
        QueryId.Kind.NATIVE,
        JsonField.root(query).get("context"),
        deadline ->
            engine.answer(QueryParser.parse(query, lookups.forQuery(deadline)), data, deadline));
  }

  /** As in Druid, only SQL tells a client that there was nothing to cancel. */
  private void cancel(Context request, QueryId.Kind kind) {
    String id = request.pathParam("id");
    if (!admission.cancel(new QueryId(kind, id)) && kind == QueryId.Kind.SQL) {
      throw new HengeException(
          ErrorCode.NOT_FOUND,
          "No running statement has the id %s.".formatted(HengeException.quote(id)));
    }
    request.status(202);
  }

  @Override
  public void close() {
    http.stop();
    sql.close();
    engine.close();
    lookups.close();
    topics.close();
  }
}
