package dev.henge.streams.store;

import dev.henge.catalog.Catalog;
import dev.henge.catalog.Datasource;
import java.nio.file.Path;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/**
 * What a datasource's stores need from their process.
 *
 * @param catalog the state as far as the process has read it; called for every record
 * @param spool a folder for sealed rows that wait for publication
 * @param builder turns seals into segments, off the stream threads
 */
public record StoreContext(
    String datasource,
    Supplier<Catalog> catalog,
    Path spool,
    Executor builder,
    RollupMemory memory) {
  Datasource current() {
    return catalog.get().require(datasource);
  }
}
