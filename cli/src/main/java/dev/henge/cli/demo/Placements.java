package dev.henge.cli.demo;

import java.util.List;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;

/**
 * A fixed population of placements, a few of them very popular. None is stored: each is derived
 * again from its rank, so the population costs no memory.
 */
final class Placements {
  private static final Zipf POPULARITY = Zipf.of(2_000_000, 1.15);
  private static final Zipf CITIES_OF_A_COUNTRY = Zipf.of(50, 1.0);
  private static final Zipf EXCHANGES = Zipf.of(12, 0.8);
  private static final Zipf ADVERTISERS = Zipf.of(2_000, 1.0);
  private static final Zipf CREATIVES_OF_AN_ADVERTISER = Zipf.of(100, 0.7);
  private static final double UNKNOWN_CITY_SHARE = 0.02;

  private static final Names COUNTRIES =
      Names.of(
          1.1,
          "IN,US,BR,ID,MX,GB,DE,JP,FR,AE,SG,MY,PH,VN,TH,TR,EG,NG,ZA,KE,"
              + "CA,AU,ES,IT,NL,SE,PL,KR,AR,CO,CL,PE,SA,PK,BD,LK,NP,NZ,IE,PT");
  private static final Names DEVICES = Names.of(1.5, "mobile,desktop,tablet,connected_tv");
  private static final Names SURFACES = Names.of(1.2, "app,web,tv");
  private static final Names BROWSERS =
      Names.of(1.2, "Chrome,Safari,WebView,Edge,Firefox,Samsung Internet,Opera,UC Browser");

  private final long populationSeed;

  Placements(long populationSeed) {
    this.populationSeed = populationSeed;
  }

  AdEvent.Placement draw(RandomGenerator random) {
    RandomGenerator traits = new SplittableRandom(populationSeed + POPULARITY.draw(random));
    String country = COUNTRIES.draw(traits);
    boolean hasCity = traits.nextDouble() >= UNKNOWN_CITY_SHARE;
    int advertiser = ADVERTISERS.draw(traits);
    return new AdEvent.Placement(
        country,
        hasCity ? country + "-city-" + CITIES_OF_A_COUNTRY.draw(traits) : null,
        DEVICES.draw(traits),
        SURFACES.draw(traits),
        BROWSERS.draw(traits),
        "exchange-" + EXCHANGES.draw(traits),
        "adv-" + advertiser,
        "cr-" + advertiser + "-" + CREATIVES_OF_AN_ADVERTISER.draw(traits));
  }

  /** The values of a dimension, most frequent first. */
  private record Names(List<String> values, Zipf law) {
    static Names of(double exponent, String commaSeparated) {
      List<String> values = List.of(commaSeparated.split(","));
      return new Names(values, Zipf.of(values.size(), exponent));
    }

    String draw(RandomGenerator random) {
      return values.get(law.draw(random));
    }
  }
}
