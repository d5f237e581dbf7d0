/** The config, ledger and state of the sets as records, with their checks. It imports no other part of the app. */
package org.oko.sets.model;
