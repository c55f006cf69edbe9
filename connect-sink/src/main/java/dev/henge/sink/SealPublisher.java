package dev.henge.sink;

import dev.henge.catalog.CatalogRecord;
import dev.henge.catalog.Change;
import dev.henge.catalog.Datasource;
import dev.henge.catalog.SealManifest;
import dev.henge.catalog.StreamState;
import dev.henge.coordination.CatalogClient;
import dev.henge.coordination.SealFile;
import dev.henge.coordination.SegmentUploads;
import dev.henge.storage.DeepStorage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Uploads a seal's segments, and only then announces them. The catalog's fold makes a repeat
 * harmless.
 */
record SealPublisher(DeepStorage storage, CatalogClient catalog) {
  private static final Logger LOG = LoggerFactory.getLogger(SealPublisher.class);

  void publish(SealFile seal) throws IOException {
    SealManifest manifest = seal.manifest();
    Datasource datasource = catalog.latest().find(manifest.datasource());
    StreamState stream = datasource == null ? null : datasource.stream(manifest.stream());
    if (datasource == null || stream == null || stream.watermark() != manifest.start()) {
      LOG.debug(
          "Skipping offsets {} to {} of {}, which do not start at the watermark",
          manifest.start(),
          manifest.end(),
          manifest.stream());
      return;
    }
    // Publishing ends the rows' life in Kafka, so they must go where queries will find them.
    catalog.keep();
    List<String> files = new ArrayList<>();
    for (int i = 0; i < seal.segments().size(); i++) {
      files.add(
          SegmentUploads.put(
                  storage,
                  catalog.uploads(),
                  datasource.name(),
                  datasource.origin(),
                  manifest.segments().get(i),
                  seal.segments().get(i))
              .file());
    }
    catalog.append(CatalogRecord.of(new Change.SealPublished(manifest, files)));
  }
}
