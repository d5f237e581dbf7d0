/** Keeps the sets' addresses in the bulk store, and works out what each set holds. */
package org.oko.sets.store;
