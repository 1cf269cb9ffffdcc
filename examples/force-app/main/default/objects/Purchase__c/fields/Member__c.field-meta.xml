<?xml version="1.0" encoding="UTF-8"?>
<CustomField xmlns="http://soap.sforce.com/2006/04/metadata">
    <fullName>Member__c</fullName>
    <label>Member</label>
    <referenceTo>Rebate_Member__c</referenceTo>
    <relationshipName>Purchases</relationshipName>
    <type>Lookup</type>
</CustomField>
