package dev.henge.catalog;

import dev.henge.error.ErrorCode;
import dev.henge.error.HengeException;
import dev.henge.spec.SupervisorSpec;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.pcollections.PSortedMap;
import org.pcollections.TreePMap;

/**
 * The state after some prefix of the catalog's log. The fold reads no clock and no configuration,
 * so every process that has read the same records holds the same state.
 */
public record Catalog(
    PSortedMap<String, Datasource> datasources, long lastGeneration, LookupDefinitions lookups) {
  public static final Catalog EMPTY = new Catalog(TreePMap.empty(), 0, LookupDefinitions.EMPTY);

  public @Nullable Datasource find(String name) {
    return datasources.get(name);
  }

  public Datasource require(String name) {
    Datasource datasource = find(name);
    if (datasource == null) {
      throw new HengeException(
          ErrorCode.NOT_FOUND,
          "There is no datasource named %s.".formatted(HengeException.quote(name)));
    }
    return datasource;
  }

  public Catalog apply(CatalogRecord record) {
    if (record.change() instanceof Change.SpecPosted posted) {
      return post(record.operation(), posted);
    }
    if (record.change() instanceof Change.StreamsOpened opened) {
      return update(
          opened.datasource(),
          opened.generation(),
          datasource -> datasource.withStreams(opened.streams()));
    }
    if (record.change() instanceof Change.FlushRequested flush) {
      return update(
          flush.datasource(),
          flush.generation(),
          datasource -> datasource.withFlushTargets(flush.targets()));
    }
    if (record.change() instanceof Change.LookupsPosted posted) {
      return new Catalog(datasources, lastGeneration, lookups.with(posted.lookups()));
    }
    if (record.change() instanceof Change.LookupsDeleted deleted) {
      return new Catalog(datasources, lastGeneration, lookups.without(deleted.ids()));
    }
    Change.SealPublished seal = (Change.SealPublished) record.change();
    SealManifest manifest = seal.manifest();
    return update(
        manifest.datasource(),
        manifest.stream().generation(),
        datasource -> datasource.withSeal(manifest, seal.files()));
  }

  private Catalog post(String operation, Change.SpecPosted posted) {
    SupervisorSpec spec = SupervisorSpec.parse(posted.spec());
    String name = spec.schema().datasource();
    Datasource known = find(name);
    if (known != null) {
      return new Catalog(
          datasources.plus(name, known.withSpec(operation, spec)), lastGeneration, lookups);
    }
    long generation = Math.max(lastGeneration + 1, posted.postedMillis());
    return new Catalog(
        datasources.plus(
            name,
            Datasource.create(name, generation)
                .withSpec(operation, spec)
                .withStreams(posted.streams())),
        generation,
        lookups);
  }

  private Catalog update(String name, long generation, UnaryOperator<Datasource> change) {
    Datasource known = find(name);
    return known == null || known.generation() != generation
        ? this
        : new Catalog(datasources.plus(name, change.apply(known)), lastGeneration, lookups);
  }
}
