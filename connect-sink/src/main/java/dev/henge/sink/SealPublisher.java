package dev.henge.sink;

import dev.henge.catalog.CatalogRecord;
import dev.henge.catalog.Change;
import dev.henge.catalog.Datasource;
import dev.henge.catalog.SealManifest;
import dev.henge.catalog.StreamState;
import dev.henge.coordination.CatalogClient;
import dev.henge.coordination.SealFile;
import dev.henge.storage.DeepStorage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.joda.time.format.DateTimeFormatter;
import org.joda.time.format.ISODateTimeFormat;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Uploads a seal's segments, and only then announces them. The catalog's fold makes a repeat
 * harmless.
 */
record SealPublisher(DeepStorage storage, CatalogClient catalog) {
  private static final Logger LOG = LoggerFactory.getLogger(SealPublisher.class);
  private static final DateTimeFormatter CHUNK =
      ISODateTimeFormat.basicDateTimeNoMillis().withZoneUTC();

  void publish(SealFile seal) throws IOException {
    SealManifest manifest = seal.manifest();
    Datasource datasource = catalog.latest().find(manifest.datasource());
    StreamState stream = datasource == null ? null : datasource.stream(manifest.stream());
    if (stream == null || stream.watermark() != manifest.start()) {
      LOG.debug(
          "Skipping offsets {} to {} of {}, which do not start at the watermark",
          manifest.start(),
          manifest.end(),
          manifest.stream());
      return;
    }
    String folder = Datasource.slug(manifest.datasource(), manifest.stream().generation());
    List<String> files = new ArrayList<>();
    for (int i = 0; i < seal.segments().size(); i++) {
      // A fresh name each time: a zombie task can never overwrite a file that is in use.
      String file =
          "%s/%s-%s.segment"
              .formatted(
                  folder,
                  CHUNK.print(manifest.segments().get(i).interval().start()),
                  UUID.randomUUID());
      storage.put(file, seal.segments().get(i));
      files.add(file);
    }
    catalog.append(CatalogRecord.of(new Change.SealPublished(manifest, files)));
  }
}
