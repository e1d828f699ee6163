SELECT
    incident_id, format, messages, tools, tool_call_count, incident_outcomes.status, incident_outcomes.reason, group_id,
    incident_tags.slices, signals, risk, failure_layer, behaviours, asked, turns, tools_used, metadata, links,
    occurred_at, reviewed_at, file, line, record
FROM helper.incident_records
JOIN helper.incident_outcomes USING (incident_id)
JOIN helper.incident_groups USING (incident_id)
JOIN helper.incident_tags USING (incident_id)
