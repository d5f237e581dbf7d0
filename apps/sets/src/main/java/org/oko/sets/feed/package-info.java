/** Fetches feeds from URLs and files on the leader, and decides whether to take what they give. */
package org.oko.sets.feed;
