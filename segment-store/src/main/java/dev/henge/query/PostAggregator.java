package dev.henge.query;

/** A named value computed from a group's other values. */
public record PostAggregator(String name, Formula formula) {}
