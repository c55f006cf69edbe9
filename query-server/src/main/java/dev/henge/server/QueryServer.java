package dev.henge.server;

import dev.henge.catalog.LiveRows;
import dev.henge.coordination.CatalogClient;
import dev.henge.coordination.InputTopics;
import dev.henge.coordination.Installation;
import dev.henge.engine.QueryEngine;
import dev.henge.error.ErrorCode;
import dev.henge.error.HengeException;
import dev.henge.json.Json;
import dev.henge.lookup.Lookups;
import dev.henge.query.Query;
import dev.henge.query.QueryParser;
import dev.henge.server.data.DataGatherer;
import dev.henge.server.data.SegmentCache;
import dev.henge.storage.DeepStorage;
import dev.henge.time.Deadline;
import io.javalin.Javalin;
import io.javalin.compression.CompressionStrategy;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import io.javalin.http.HttpResponseException;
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
  private final DataGatherer data;
  private final Javalin http;

  private QueryServer(
      Settings settings, Installation installation, CatalogClient catalog, LiveRows liveRows)
      throws IOException {
    data =
        new DataGatherer(
            catalog, liveRows, new SegmentCache(settings.deepStorage, settings.cacheFolder));
    topics = new InputTopics(installation);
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
            });
  }

  public static QueryServer start(
      Settings settings, Installation installation, CatalogClient catalog, LiveRows liveRows)
      throws IOException {
    QueryServer server = new QueryServer(settings, installation, catalog, liveRows);
    server.http.start(settings.host.getHostAddress(), settings.port);
    return server;
  }

  private void route(RoutesConfig routes, SupervisorApi supervisors, DatasourceApi datasources) {
    routes.before(request -> LocalCallers.check(request.header("Host"), request.header("Origin")));
    routes.get("/status/health", json(request -> isHealthy()));
    routes.post("/druid/v2", request -> request.contentType(JSON).result(answer(request)));
    routes.get("/druid/v2/datasources", json(request -> supervisors.list()));
    routes.post("/druid/indexer/v1/supervisor", json(supervisors::post));
    routes.get("/druid/indexer/v1/supervisor", json(request -> supervisors.list()));
    routes.get("/druid/indexer/v1/supervisor/{name}", json(supervisors::get));
    routes.get("/henge/v1/datasources/{name}", json(datasources::status));
    routes.get("/henge/v1/datasources/{name}/segments", json(datasources::segments));
    routes.post("/henge/v1/datasources/{name}/flush", json(datasources::flush));
    routes.exception(Exception.class, ErrorReplies::reply);
    routes.exception(HttpResponseException.class, ErrorReplies::reply);
  }

  private static Handler json(Function<Context, Object> endpoint) {
    return request -> request.contentType(JSON).result(Json.toBytes(endpoint.apply(request)));
  }

  /** Fails once the catalog can no longer be followed. */
  private boolean isHealthy() {
    data.catalog().current();
    return true;
  }

  private byte[] answer(Context request) {
    Query query = QueryParser.parse(Json.parse(request.bodyAsBytes()), Lookups.NONE);
    return engine.answer(query, data, Deadline.after(query.scope().timeout()));
  }

  @Override
  public void close() {
    http.stop();
    engine.close();
    topics.close();
  }
}
