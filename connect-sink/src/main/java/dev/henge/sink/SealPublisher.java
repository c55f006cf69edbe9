package dev.henge.sink;

import dev.henge.catalog.CatalogRecord;
import dev.henge.catalog.Change;
import dev.henge.catalog.Datasource;
import dev.henge.catalog.SealManifest;
import dev.henge.catalog.StreamState;
import dev.henge.coordination.CatalogClient;
import dev.henge.coordination.SealFile;
import dev.henge.coordination.SegmentUploads;
import dev.henge.error.HengeException;
import dev.henge.storage.DeepStorage;
import java.io.IOException;
import java.nio.ByteBuffer;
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
  private static final int ATTEMPTS = 3;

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
    for (int attempt = 1; ; attempt++) {
      try {
        List<String> files = upload(seal, datasource);
        catalog.append(CatalogRecord.of(new Change.SealPublished(manifest, files)));
        return;
      } catch (IOException e) {
        requireWorkingStorage(e);
        if (attempt == ATTEMPTS) {
          // To wait for this one would hold up every other datasource.
          LOG.warn(
              "Deep storage takes other files, but not a seal of datasource {}, which will be sent again: {}",
              HengeException.quote(datasource.name()),
              DeepStorage.reason(e));
          return;
        }
      }
    }
  }

  /** Passes the failure on if it is everyone's, and so has to be waited out. */
  private void requireWorkingStorage(IOException failure) throws IOException {
    String probe = catalog.uploads().fresh("probe-", "byte");
    try {
      storage.put(probe, ByteBuffer.allocate(1));
      storage.delete(probe);
    } catch (IOException e) {
      failure.addSuppressed(e);
      throw failure;
    }
  }

  private List<String> upload(SealFile seal, Datasource datasource) throws IOException {
    List<String> files = new ArrayList<>();
    for (int i = 0; i < seal.segments().size(); i++) {
      files.add(
          SegmentUploads.put(
                  storage,
                  catalog.uploads(),
                  datasource.name(),
                  datasource.origin(),
                  seal.manifest().segments().get(i),
                  seal.segments().get(i))
              .file());
    }
    return files;
  }
}
