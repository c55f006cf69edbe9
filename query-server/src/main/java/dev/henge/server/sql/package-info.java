/**
 * Druid SQL. A statement is planned by Calcite once per shape, and runs as native queries on the
 * one engine.
 */
@NullMarked
package dev.henge.server.sql;

import org.jspecify.annotations.NullMarked;
